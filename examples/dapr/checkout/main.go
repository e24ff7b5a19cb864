// Checkout stands for an application of yours behind a Dapr sidecar: it knows nothing of Kafka. It takes one order at
// a time, and publishes a receipt for each.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync"
	"time"
)

var (
	receipts = "http://127.0.0.1:" + os.Getenv("DAPR_HTTP_PORT") + "/v1.0/publish/kafka/" + os.Getenv("OUTPUT_TOPIC")
	// till is shared by all partitions, which Dapr delivers side by side.
	till sync.Mutex
)

func main() {
	http.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		var event struct{ Data json.RawMessage }
		err := json.NewDecoder(r.Body).Decode(&event)
		if err == nil {
			err = checkOut(r.Context(), event.Data)
		}
		if err != nil { // Dapr delivers it again.
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	server := http.Server{Addr: "127.0.0.1:8080", ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}

func checkOut(ctx context.Context, order []byte) error {
	till.Lock()
	time.Sleep(250 * time.Millisecond)
	till.Unlock()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, receipts, bytes.NewReader(order))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent {
		return fmt.Errorf("publishing the receipt: %s", response.Status)
	}
	return nil
}

package cluster

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"k8s.io/client-go/rest"

	"github.com/lagrig/lagrig/kind/kube"
)

// stalledAPI answers nothing but the removal of the namespace "run".
type stalledAPI struct{ removed bool }

func (a *stalledAPI) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path != "/api/v1/namespaces/run" {
		<-request.Context().Done()
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	response := httptest.NewRecorder()
	if request.Method == http.MethodDelete {
		a.removed = true
	} else {
		response.WriteHeader(http.StatusNotFound)
	}
	return response.Result(), nil
}

func TestSlowStepsLeaveTimeToRemoveTheNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var api stalledAPI
		client, err := kube.New(&rest.Config{Host: "http://cluster.invalid", Transport: &api})
		if err != nil {
			t.Fatal(err)
		}
		keeper := Keeper{Logs: t.TempDir()}
		keeper.clearUp(t.Context(), namespace{client, "run"}, func(ctx context.Context) error {
			if ctx.Err() != nil {
				t.Error("the logs left no time to release the topics")
			}
			<-ctx.Done()
			return ctx.Err()
		})
		if !api.removed {
			t.Error("the namespace was not removed")
		}
	})
}

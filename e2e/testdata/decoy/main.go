// Decoy stands for a production broker. It prints a line for each connection that it gets.
package main

import (
	"log"
	"net"
)

func main() {
	listener, err := net.Listen("tcp", ":9092")
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			log.Print("connection from ", conn.RemoteAddr())
			err = conn.Close()
		}
	}
	log.Fatal(err)
}

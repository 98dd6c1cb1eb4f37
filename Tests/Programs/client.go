// A client with a goroutine that reads and one that pings.
package main

import (
	"bufio"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

func random(count int) []byte {
	bytes := make([]byte, count)
	rand.Read(bytes)
	return bytes
}

func send(connection net.Conn, text string) error {
	frame := append([]byte{0x81, 0x80 | byte(len(text))}, random(4)...)
	for index, character := range []byte(text) {
		frame = append(frame, character^frame[2+index%4])
	}
	_, err := connection.Write(frame)
	return err
}

func read() error {
	connection, err := net.DialTimeout("tcp", "hub:80", 5*time.Second)
	if err != nil {
		return err
	}
	defer connection.Close()
	connection.SetDeadline(time.Now().Add(5 * time.Second))
	fmt.Fprintf(connection, "GET /app/app-key?protocol=7 HTTP/1.1\r\nHost: hub\r\nUpgrade: websocket\r\n"+
		"Connection: Upgrade\r\nSec-WebSocket-Key: %s\r\nSec-WebSocket-Version: 13\r\n\r\n",
		base64.StdEncoding.EncodeToString(random(16)))
	stream := bufio.NewReader(connection)
	if _, err = http.ReadResponse(stream, nil); err != nil {
		return err
	}
	go func() {
		for send(connection, `{"event":"pusher:ping","data":{}}`) == nil {
			time.Sleep(2 * time.Second)
		}
	}()
	for head := make([]byte, 2); ; {
		connection.SetDeadline(time.Now().Add(5 * time.Second))
		if _, err = io.ReadFull(stream, head); err != nil {
			return err
		}
		var message struct{ Event, Data string }
		payload := make([]byte, head[1])
		io.ReadFull(stream, payload)
		json.Unmarshal(payload, &message)
		switch message.Event {
		case "pusher:connection_established":
			send(connection, `{"event":"pusher:subscribe","data":{"channel":"news"}}`)
		case "story":
			at := float64(time.Now().UnixMicro()) / 1e6
			fmt.Printf("{\"got\": %q, \"at\": %f, \"luck\": \"%x\"}\n", message.Data, at, random(4))
		}
	}
}

func main() {
	for {
		fmt.Printf("{\"lost\": %q}\n", read())
		time.Sleep(time.Second + time.Duration(random(1)[0])*time.Millisecond)
	}
}

// Tesserapeer is Tessera's POSIX log behind the least handler that does
// kledger's job: check the signature, append, and wait for a checkpoint.
//
// Usage: tesserapeer DIR BATCH_AGE
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/transparency-dev/tessera"
	"github.com/transparency-dev/tessera/storage/posix"
	"golang.org/x/mod/sumdb/note"

	"kledger.test/bench/dsse"
)

const (
	checkpointInterval = 100 * time.Millisecond // The least that the POSIX driver allows.
	batchSize          = 1024                   // Above the number of clients, so that age alone ends a batch.
	pollPeriod         = time.Millisecond
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: tesserapeer DIR BATCH_AGE")
	}
	batchAge, err := time.ParseDuration(os.Args[2])
	check(err)
	ctx := context.Background()
	secret, _, err := note.GenerateKey(rand.Reader, "peer.example.org")
	check(err)
	signer, err := note.NewSigner(secret)
	check(err)
	driver, err := posix.New(ctx, posix.Config{Path: os.Args[1]})
	check(err)
	appender, _, reader, err := tessera.NewAppender(ctx, driver, tessera.NewAppendOptions().
		WithCheckpointSigner(signer).
		WithCheckpointInterval(checkpointInterval).
		WithBatching(batchSize, batchAge).
		WithGarbageCollectionInterval(0))
	check(err)
	awaiter := tessera.NewPublicationAwaiter(ctx, reader.ReadCheckpoint, pollPeriod)

	http.HandleFunc("POST /v1/entries", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = dsse.Verify(body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		index, checkpoint, err := awaiter.Await(r.Context(), appender.Add(r.Context(), tessera.NewEntry(body)))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, "%d\n%s", index.Index, checkpoint)
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	fmt.Printf("Listening on http://%s\n", listener.Addr())
	check(http.Serve(listener, nil))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

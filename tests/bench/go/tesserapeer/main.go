// Tesserapeer is Tessera's POSIX log behind the least handler that does
// kledger's job: check the signature, append, and wait for a checkpoint.
//
// Usage: tesserapeer DIR BATCH_AGE BATCH_SIZE POLL_PERIOD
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
	"runtime/debug"
	"strconv"
	"time"

	"github.com/transparency-dev/tessera"
	"github.com/transparency-dev/tessera/storage/posix"
	"golang.org/x/mod/sumdb/note"

	"kledger.test/bench/dsse"
)

// The least that the POSIX driver allows.
const checkpointInterval = 100 * time.Millisecond

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: tesserapeer DIR BATCH_AGE BATCH_SIZE POLL_PERIOD")
	}
	batchAge, err := time.ParseDuration(os.Args[2])
	check(err)
	batchSize, err := strconv.ParseUint(os.Args[3], 10, 32)
	check(err)
	pollPeriod, err := time.ParseDuration(os.Args[4])
	check(err)
	// Memory is plentiful and the cores are not, so the collector runs seldom.
	debug.SetGCPercent(800)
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
		WithBatching(uint(batchSize), batchAge).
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

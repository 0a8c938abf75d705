// Readlog prints every entry of a log, one on each line, as torchwood's
// tlog-tiles client reads and authenticates it.
//
// Usage: readlog URL VKEY
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"filippo.io/torchwood"
	"golang.org/x/mod/sumdb/note"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: readlog URL VKEY")
	}
	ctx := context.Background()
	fetcher := must(torchwood.NewTileFetcher(os.Args[1]))
	keys := note.VerifierList(must(note.NewVerifier(os.Args[2])))
	signed := must(note.Open(must(fetcher.ReadEndpoint(ctx, "checkpoint")), keys))
	tree := must(torchwood.ParseCheckpoint(signed.Text)).Tree
	client := must(torchwood.NewClient(fetcher))

	// The client leaves a last, partial bundle for a second call.
	for next := int64(0); next < tree.N; {
		for index, entry := range client.Entries(ctx, tree, next) {
			fmt.Printf("%s\n", entry)
			next = index + 1
		}
		if err := client.Err(); err != nil {
			log.Fatal(err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

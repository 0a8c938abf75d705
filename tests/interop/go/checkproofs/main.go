// Checkproofs rebuilds a daemon's root and proofs from its tiles with Go's
// sumdb packages, and compares them with what the daemon serves.
//
// Usage: checkproofs URL VKEY
package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type checker struct {
	server   server
	verifier note.Verifier
	tree     tlog.Tree
	hashes   tlog.HashReader
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: checkproofs URL VKEY")
	}
	c := checker{server: server{os.Args[1], map[string][]byte{}}, verifier: must(note.NewVerifier(os.Args[2]))}
	c.tree = c.open(must(c.server.get("checkpoint")))
	c.hashes = tlog.TileHashReader(c.tree, c.server)

	entries := must(c.server.entries(c.tree.N))
	c.checkRoot(entries)

	inclusions, consistencies := 0, 0
	sizes := samples(c.tree.N)
	for _, size := range sizes {
		var entry struct{ Kind, Digest string }
		check(json.Unmarshal(entries[size-1], &entry))
		if entry.Kind != "Index" && entry.Kind != "Statement" {
			c.checkInclusion(entry.Digest, entries)
			inclusions++
		}
	}
	for i, from := range sizes {
		for _, to := range []int64{from, sizes[min(i+1, len(sizes)-1)], c.tree.N} {
			c.checkConsistency(from, to)
			consistencies++
		}
	}
	fmt.Printf(`{"size": %d, "inclusions": %d, "consistencies": %d}`+"\n", c.tree.N, inclusions, consistencies)
}

// samples returns sizes spread over the log, and those around each power of two.
func samples(n int64) []int64 {
	sizes := []int64{n - 1, n}
	for size := int64(1); size < n; size += n/100 + 1 {
		sizes = append(sizes, size)
	}
	for power := int64(2); power < n; power *= 2 {
		sizes = append(sizes, power-1, power, power+1)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func (c checker) open(signed []byte) tlog.Tree {
	lines := strings.Split(must(note.Open(signed, note.VerifierList(c.verifier))).Text, "\n")
	require(len(lines) >= 4 && lines[0] == c.verifier.Name(), "not this log's checkpoint: %q", lines)
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

// checkRoot computes every hash from the entries alone, and compares the tiles and the root.
func (c checker) checkRoot(entries [][]byte) {
	var stored []tlog.Hash
	computed := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, index := range indexes {
			found = append(found, stored[index])
		}
		return found, nil
	})
	for i, entry := range entries {
		stored = append(stored, must(tlog.StoredHashes(int64(i), entry, computed))...)
	}
	require(must(tlog.TreeHash(c.tree.N, computed)) == c.tree.Hash, "the entries give another root")
	require(must(tlog.TreeHash(c.tree.N, c.hashes)) == c.tree.Hash, "the tiles give another root")
	for _, tile := range tlog.NewTiles(tileHeight, 0, c.tree.N) {
		served := must(c.server.get(tilePath(tile)))
		require(bytes.Equal(served, must(tlog.ReadTileData(tile, computed))), "%s differs", tilePath(tile))
	}
}

func (c checker) checkInclusion(digest string, entries [][]byte) {
	head, checkpoint, _ := strings.Cut(string(must(c.server.get("v1/records/"+digest+"/tlog-proof"))), "\n\n")
	require(c.open([]byte(checkpoint)) == c.tree, "the proof of %s has another checkpoint", digest)
	lines := strings.Split(head, "\n")
	require(len(lines) >= 3 && lines[0] == "c2sp.org/tlog-proof@v1", "not a tlog-proof: %q", head)
	entry := must(base64.StdEncoding.DecodeString(strings.TrimPrefix(lines[1], "extra ")))
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64))
	require(bytes.Equal(entry, entries[index]) && bytes.Contains(entry, []byte(digest)), "the proof of %s has another entry", digest)
	var served tlog.RecordProof
	for _, line := range lines[3:] {
		served = append(served, must(tlog.ParseHash(line)))
	}
	require(slices.Equal(served, must(tlog.ProveRecord(c.tree.N, index, c.hashes))), "the proof of entry %d differs", index)
	check(tlog.CheckRecord(served, c.tree.N, c.tree.Hash, index, tlog.RecordHash(entry)))
}

func (c checker) checkConsistency(from, to int64) {
	var reply struct{ Proof []byte }
	check(json.Unmarshal(must(c.server.get(fmt.Sprintf("v1/consistency?from=%d&to=%d", from, to))), &reply))
	var served tlog.TreeProof
	for hash := range slices.Chunk(reply.Proof, tlog.HashSize) {
		served = append(served, tlog.Hash(hash))
	}
	require(slices.Equal(served, must(tlog.ProveTree(to, from, c.hashes))), "the proof from %d to %d differs", from, to)
	check(tlog.CheckTree(served, to, must(tlog.TreeHash(to, c.hashes)), from, must(tlog.TreeHash(from, c.hashes))))
}

func require(holds bool, format string, arguments ...any) {
	if !holds {
		log.Fatalf(format, arguments...)
	}
}

func check(err error) { require(err == nil, "%v", err) }

func must[T any](value T, err error) T {
	check(err)
	return value
}

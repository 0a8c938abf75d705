package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	tileHeight = 8
	tileWidth  = 1 << tileHeight
)

// A server is a tlog.TileReader for a C2SP tlog-tiles log. It fetches each path once.
type server struct {
	url  string
	seen map[string][]byte
}

// tilePath respells Go's path as C2SP does, with no height and "entries" for "data".
func tilePath(tile tlog.Tile) string {
	return strings.NewReplacer("tile/8/data/", "tile/entries/", "tile/8/", "tile/").Replace(tile.Path())
}

func (s server) get(path string) ([]byte, error) {
	if body, ok := s.seen[path]; ok {
		return body, nil
	}
	reply, err := (&http.Client{Timeout: time.Minute}).Get(s.url + "/" + path)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", path, reply.Status)
	}
	s.seen[path], err = io.ReadAll(reply.Body)
	return s.seen[path], err
}

func (server) Height() int                     { return tileHeight }
func (server) SaveTiles([]tlog.Tile, [][]byte) {}

func (s server) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	data = make([][]byte, len(tiles))
	for i, tile := range tiles {
		if data[i], err = s.get(tilePath(tile)); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// entries reads the bundles of a log of the given size.
func (s server) entries(size int64) (all [][]byte, err error) {
	for n := int64(0); n*tileWidth < size; n++ {
		bundle, err := s.get(tilePath(tlog.Tile{H: tileHeight, L: -1, N: n, W: int(min(tileWidth, size-n*tileWidth))}))
		if err != nil {
			return nil, err
		}
		for len(bundle) > 0 {
			end := 2 + int(binary.BigEndian.Uint16(bundle))
			all, bundle = append(all, bundle[2:end]), bundle[end:]
		}
	}
	if int64(len(all)) != size {
		return nil, fmt.Errorf("the bundles hold %d entries, not %d", len(all), size)
	}
	return all, nil
}

# A paper with no error, and a local stand-in for KernelIndex's folder of exports.
sed 's/108\.2/135.2/' paper.tex >my-paper.tex

exports=${scratch:?}/exports
port=$(free_port)
mkdir "$exports"
cp five-real-runs.jsonl "$exports/catalog.jsonl"
cat >"$exports/latest.json" <<END
{"file": "catalog.jsonl", "url": "http://127.0.0.1:$port/catalog.jsonl",
 "sha256": "$(sha256sum <five-real-runs.jsonl | cut -c1-64)",
 "sizeBytes": $(wc -c <five-real-runs.jsonl), "lines": $(wc -l <five-real-runs.jsonl),
 "generatedAt": "2026-08-24T00:00:00.000Z"}
END
python3 -m http.server --bind 127.0.0.1 --directory "$exports" "$port" &
wait_until curl -fso /dev/null "http://127.0.0.1:$port/latest.json"
stand_in https://raw.githubusercontent.com/SamMausberg/KernelIndex/main/registry/exports \
  "http://127.0.0.1:$port"

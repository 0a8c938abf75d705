# The rclone remote `bucket` is a local folder, which a plain web server publishes.
sample_ledger
cp ledger/trust trust
mkdir -p "$scratch/bucket/ledger"
rclone config create bucket alias remote="$scratch/bucket"

port=$(free_port)
python3 -m http.server "$port" --bind 127.0.0.1 --directory "$scratch/bucket/ledger" &>"$scratch/host.log" &
wait_until curl -fs "http://127.0.0.1:$port"
stand_in https://ledger.example.org "http://127.0.0.1:$port"

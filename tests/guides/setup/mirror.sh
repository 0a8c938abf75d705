# A ledger whose daemon is running, and its trust file.
source "$checkout/tests/guides/setup/system.sh"
sample_ledger
cp ledger/trust trust
start_daemon
stand_in https://ledger.example.org "$url"
stand_in 127.0.0.1:8081 "127.0.0.1:$(free_port)"

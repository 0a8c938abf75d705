# The reader has a ledger's address and trust file, a checkout, and the page's two programs.
sample_ledger "$scratch/ledger"
start_daemon "$scratch/ledger"
cp "$scratch/ledger/trust" trust
stand_in https://ledger.example.org "$url"
stand_in /path/to/kledger "$checkout"

block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$checkout/docs/library.md"; }
block js >check.mjs
block python >check.py

# Early releases of Node.js 20 warn that Ed25519 is experimental.
export NODE_NO_WARNINGS=1 npm_config_offline=true npm_config_update_notifier=false

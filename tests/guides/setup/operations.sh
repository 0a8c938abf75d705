# The page's nginx block runs in a real nginx, with TLS, in front of the packaged unit's daemon.
source "$checkout/tests/guides/setup/system.sh"

proxy_address=127.0.0.1:$(free_port)
stand_in https://ledger.example.org "https://$proxy_address"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=ledger.example.org \
  -addext subjectAltName=IP:127.0.0.1 -keyout "$scratch/tls.key" -out "$scratch/tls.pem"
export SSL_CERT_FILE=$scratch/tls.pem CURL_CA_BUNDLE=$scratch/tls.pem GIT_SSL_CAINFO=$scratch/tls.pem

# shellcheck disable=SC2016
location=$(sed -n '/^```nginx/,/^```$/{/^```/!p}' "$checkout/docs/operations.md")
cat >"$scratch/nginx.conf" <<END
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  $(printf '%s_temp_path temporary;\n' client_body proxy fastcgi uwsgi scgi)
  access_log off;
  server {
    listen $proxy_address ssl;
    ssl_certificate tls.pem;
    ssl_certificate_key tls.key;
    ${location//127.0.0.1:8080/$service_address}
  }
}
END
nginx -p "$scratch" -c nginx.conf -e nginx.log &
wait_until test -s "$scratch/nginx.pid" || { cat "$scratch/nginx.log" && false; }

# The shared remote would be on another machine.
stand_in git@git.example.org:ledger.git "$PWD/remote.git"

# Any up-to-date copy will do as the other mirror.
stand_in https://mirror.example.org "https://$proxy_address"

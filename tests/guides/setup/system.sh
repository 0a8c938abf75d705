# A machine with the package installed, for the pages that use sudo and systemctl. It lives under
# $root. useradd and `systemctl enable` are the real programs. Starting a unit runs that unit's own
# command lines and environment files, but as the current user and with none of its sandboxing.

root=$scratch/root
units=$root/usr/lib/systemd/system
mkdir -p "$units" "$root"/{etc/default,var/lib,run}
touch "$root"/etc/{passwd,shadow}
printf 'video:x:44:\nrender:x:105:\n' >"$root/etc/group"
for folder in /etc/ /var/ /srv/ /opt/; do stand_in "$folder" "$root$folder"; done
for unit in "$checkout"/verifier/packaging/*.{service,timer}; do
  sed -E "s,/usr/bin/kledger,kledger,; s,/(etc|var)/,$root&,g" "$unit" >"$units/${unit##*/}"
done

# The daemon's default port may belong to something else on this machine.
service_address=127.0.0.1:$(free_port)
stand_in 127.0.0.1:8080 "$service_address"

require_user() {
  grep -q "^$1:" "$root/etc/passwd" || { echo "There is no user $1." >&2 && return 1; }
}

sudo() {
  case "$1 $2 $3" in
    "-u "*) require_user "$2" && "${@:3}" ;;
    "install -d -o") require_user "$4" && install -d "${@:5}" ;;
    "chown -R "*) require_user "${3%:}" && test -e "$4" ;;
    "useradd "*) useradd --prefix "$root" "${@:2}" ;;
    *) "$@" ;;
  esac
}

unit_setting() { # UNIT NAME
  sed -z 's/\\\n//g' "$units/$1.service" | sed -n "s/^$2=//p"
}

# Call this in a subshell. The last command replaces the subshell, so that it can be stopped.
run_unit() { # UNIT
  local name file command commands
  unset "${!KLEDGER_@}"
  export KLEDGER_LISTEN=$service_address
  for name in $(unit_setting "$1" User); do require_user "$name" || return; done
  for name in $(unit_setting "$1" StateDirectory); do mkdir -p "$root/var/lib/$name"; done
  for name in $(unit_setting "$1" Environment); do export "${name?}"; done
  file=$(unit_setting "$1" EnvironmentFile)
  set -a
  # shellcheck source=/dev/null
  [[ $file == -* && ! -e ${file#-} ]] || source "${file#-}" || return
  set +a
  # For systemd, ${NAME} is always one word.
  mapfile -t commands < <(unit_setting "$1" ExecStart | sed 's/[$]{[A-Z_]*}/"&"/g')
  cd / || return
  for command in "${commands[@]::${#commands[@]}-1}"; do eval "$command" || return; done
  eval "exec ${commands[-1]}"
}

has_settled() { # PROCESS LOG
  grep -Eq 'Listening on|is submitted' "$2" || ! kill -0 "$1" 2>/dev/null
}

start_unit() { # UNIT
  local wanted log=$root/run/$1.log
  for wanted in $(unit_setting "$1" Wants); do
    [[ $wanted != kledger* ]] || start_unit "${wanted%.service}" || return
  done
  if [[ $(unit_setting "$1" Type) == oneshot ]]; then
    (run_unit "$1") >"$log" 2>&1 && return
  else
    : >"$log"
    run_unit "$1" >>"$log" 2>&1 &
    echo $! >"$root/run/$1.pid"
    wait_until has_settled $! "$log" && kill -0 $! 2>/dev/null && return
  fi
  cat "$log" && return 1
}

stop_unit() { # UNIT
  local process
  process=$(<"$root/run/$1.pid")
  kill "$process" || return
  wait "$process" || (($? == 143))
}

systemctl() {
  local unit=${*: -1}
  case $1 in
    enable)
      command systemctl --root "$root" --quiet enable "$unit" || return
      [[ $2 == --now ]] || return 0
      start_unit "${unit%.timer}"
      ;;
    start) start_unit "$unit" ;;
    stop) stop_unit "$unit" ;;
    restart) stop_unit "$unit" && start_unit "$unit" ;;
    *) echo "system.sh does not know systemctl $1." >&2 && return 1 ;;
  esac
}

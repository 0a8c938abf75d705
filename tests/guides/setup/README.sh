# The build folder, an installation that stays in the scratch folder, and KernelIndex's exports.
ln -s "${checkout:?}/build" build
sudo() { DESTDIR=${scratch:?}/root "$@"; }
# shellcheck source=/dev/null
source "$checkout/tests/guides/setup/papers.sh"

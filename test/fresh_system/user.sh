# Makes an ordinary user with a copy of the project, and runs commands as that user.
# shellcheck shell=bash
set -euo pipefail

install() { apt-get install -qqy -o Dpkg::Use-Pty=0 "$@" >/dev/null; }

# expect STATUS TEXT COMMAND runs it as the user, in the project.
expect() {
  local output status=0
  echo "\$ $3"
  output=$(su --login user --command "cd project && $3" 2>&1) || status=$?
  echo "$output"
  [[ $status == "$1" && $output == *"$2"* ]] && return
  echo "Expected exit status $1 and \"$2\", and got exit status $status."
  exit 1
}

useradd --create-home user
cp -r project /home/user
chown -R user /home/user
apt-get -qq update

gate_a_slowdown() {
  expect 0 '' 'git init -qb main && git add . && git -c user.name=user -c user.email=user@example.invalid commit -qm Start'
  expect 0 '' "sed -i 's/round < 100/round < 200/' hash_benchmark.cpp"
  expect 3 '1 slower' "$1 gate"
}

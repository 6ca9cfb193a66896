# What the test scripts share. They source it from the top of the repository.

repository=$PWD
unset GITHUB_BASE_REF CI_MERGE_REQUEST_TARGET_BRANCH_NAME
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid}

step() { echo "--> $* (at ${SECONDS}s)"; }
fail() { echo "${0##*/}: $*" >&2 && exit 1; }
commit_all() { { [[ -d .git ]] || git init -qb main; } && git add . && git commit -qm "$1"; }

# usage: exits CODE TEXT COMMAND...    The command must end with CODE, and print TEXT on either stream.
exits() {
  local code=0 printed
  printed=$("${@:3}" 2>&1) || code=$?
  [[ $code == "$1" && $printed == *"$2"* ]] || fail "${*:3}: expected $1 and '$2', got $code and: $printed"
}

# usage: commands_under PAGE HEADING [N]    The first or Nth `sh` block of a section of the manual.
commands_under() {
  awk -v heading="## $2" -v wanted="${3:-1}" '
    /^## / { inside = $0 == heading }
    /^```$/ { printing = 0 }
    printing { print; found = 1 }
    inside && /^```sh$/ && ++block == wanted { printing = 1 }
    END { if (!found) print "echo the manual lacks this block; exit 1" }' "$repository/docs/$1"
}

# Writes a small protocol to tasks.json. With the argument `broken`, it is a release that renames a method.
write_schema() {
  sed "${1:+s|\"task/start\"|\"task/begin\"|}" "$repository/tests/tests/emit/rust/fixtures/tasks.json" > tasks.json
}

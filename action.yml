name: pconv gate
description: Profiles a pull request and its base in turns, compares them, and fails on a regression.

inputs:
  command:
    description: Shell command that does one run. pconv profiles it, unless it writes its own profile to the file $PROFILE.
    required: true
  setup:
    description: Shell command that runs once in each checkout first, such as a build.
    default: ""
  runs:
    description: How many runs to profile on each side.
    default: "5"
  max-runs:
    description: While the verdict is inconclusive, go on up to this many. Left empty, it is 20, or `runs` if that is more.
    default: ""
  fail-over:
    description: The growth, in percent, over which the step fails.
    default: "10"
  fail-inconclusive:
    description: Whether an inconclusive verdict fails the step too.
    default: "false"
  flags:
    description: More flags for `pconv run`, which takes those of `pconv diff`, separated by spaces.
    default: ""
  base:
    description: The commit to compare with. A pull request's merge commit has its base as first parent.
    default: HEAD^1

outputs:
  verdict:
    description: passed, failed or inconclusive.
    value: ${{ steps.compare.outputs.verdict }}
  folder:
    description: The folder with the runs, and with diff.md, diff.json, diff.svg and diff.html.
    value: ${{ steps.compare.outputs.folder }}

runs:
  using: composite
  steps:
    - name: Look for pconv
      id: look
      shell: bash
      run: |
        command -v pconv && exit
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.toml Cargo.lock crates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=pconv-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$sources" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/pconv/bin" >> "$GITHUB_PATH"

    - name: Restore pconv
      id: cache
      if: steps.look.outputs.key
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.look.outputs.key }}
        path: ${{ runner.temp }}/pconv/bin

    - name: Build pconv
      if: steps.look.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        # The project's toolchain, Cargo settings and flags are not meant for pconv.
        cd "$RUNNER_TEMP"
        unset RUSTFLAGS CARGO_BUILD_TARGET CARGO_TARGET_DIR
        rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        rustup toolchain install "$rust" --profile minimal --no-self-update
        rustup run "$rust" cargo install --locked --root pconv --target-dir pconv/target \
          --path "$GITHUB_ACTION_PATH/crates/pconv"

    # It is saved before the comparison, since a job that fails saves no cache at its end.
    - name: Save pconv
      if: steps.look.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.look.outputs.key }}
        path: ${{ runner.temp }}/pconv/bin

    - name: Compare
      id: compare
      shell: bash
      env:
        PCONV_BASE: ${{ inputs.base }}
        PCONV_COMMAND: ${{ inputs.command }}
        PCONV_FAIL_INCONCLUSIVE: ${{ inputs.fail-inconclusive }}
        PCONV_FAIL_OVER: ${{ inputs.fail-over }}
        PCONV_FLAGS: ${{ inputs.flags }}
        PCONV_MAX_RUNS: ${{ inputs.max-runs }}
        PCONV_RUNS: ${{ inputs.runs }}
        PCONV_SETUP: ${{ inputs.setup }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/profiles.XXXXXX")
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        flags=(--base "$PCONV_BASE" --runs "$PCONV_RUNS" --fail-over "$PCONV_FAIL_OVER" --save "$folder")
        # A script may write to $PROFILE without the command's saying so.
        if [[ $PCONV_COMMAND =~ \$\{?PROFILE ]]; then flags+=(--with self); else flags+=(--with any); fi
        [ -z "$PCONV_MAX_RUNS" ] || flags+=(--max-runs "$PCONV_MAX_RUNS")
        [ "$PCONV_FAIL_INCONCLUSIVE" != true ] || flags+=(--fail-inconclusive)
        if [ -n "$PCONV_SETUP" ]; then
          printf '%s\n' "PROFILE=/dev/null; export PROFILE" "$PCONV_SETUP" > "$folder.setup"
          flags+=(--setup "bash -eo pipefail \"$folder.setup\"")
        fi
        read -ra more <<< "${PCONV_FLAGS//$'\n'/ }"

        status=0
        pconv run "${flags[@]}" "${more[@]}" -o - -o "$folder/diff.md" -o "$folder/diff.json" \
          -o "$folder/diff.svg" -o "$folder/diff.html" -- bash -eo pipefail -c "$PCONV_COMMAND" || status=$?
        if [ -f "$folder/diff.md" ]; then
          cat "$folder/diff.md" >> "$GITHUB_STEP_SUMMARY"
          verdict=$(sed -n '1s/^## Gate \([a-z]*\).*/\1/p' "$folder/diff.md")
          echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"

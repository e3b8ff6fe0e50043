name: pconv gate
description: Profiles a pull request and its base in turns, compares them, and fails on a regression.

inputs:
  command:
    description: Shell command that profiles one run, and writes the profile to the file $PROFILE.
    required: true
  setup:
    description: Shell command that runs once in each checkout first, such as a build.
    default: ""
  runs:
    description: How many runs to profile on each side.
    default: "5"
  fail-over:
    description: The growth, in percent, over which the step fails.
    default: "10"
  fail-inconclusive:
    description: Whether an inconclusive verdict fails the step too.
    default: "false"
  flags:
    description: More flags for `pconv diff`, separated by spaces.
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
    value: ${{ steps.profile.outputs.folder }}

runs:
  using: composite
  steps:
    - name: Install pconv
      shell: bash
      run: |
        command -v pconv || cargo install --locked --path "$GITHUB_ACTION_PATH/crates/pconv"

    - name: Profile both sides in turns
      id: profile
      shell: bash
      env:
        PCONV_BASE: ${{ inputs.base }}
        PCONV_COMMAND: ${{ inputs.command }}
        PCONV_RUNS: ${{ inputs.runs }}
        PCONV_SETUP: ${{ inputs.setup }}
      run: |
        if ! commit=$(git rev-parse --quiet --verify "$PCONV_BASE^{commit}"); then
          echo "::error::The checkout lacks the base commit. Give actions/checkout fetch-depth: 2."
          exit 1
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/profiles.XXXXXX")
        checkout=$(mktemp -d "$RUNNER_TEMP/base.XXXXXX")
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        mkdir "$folder/base" "$folder/new"
        git worktree add --quiet --detach "$checkout" "$commit"
        trap 'git worktree remove --force "$checkout"' EXIT

        # Runs a command in a checkout, with $PROFILE set.
        within() {
          (cd "$1" && PROFILE=$2 bash -eo pipefail -c "$3")
        }
        for side in "$checkout" "$PWD"; do
          within "$side" /dev/null "$PCONV_SETUP"
          # The first run fills caches, so it is not compared.
          within "$side" "$folder/warm-up" "$PCONV_COMMAND"
          rm -f "$folder/warm-up"
        done
        for run in $(seq "$PCONV_RUNS"); do
          within "$checkout" "$folder/base/$run" "$PCONV_COMMAND"
          within "$PWD" "$folder/new/$run" "$PCONV_COMMAND"
        done

    - name: Compare
      id: compare
      shell: bash
      env:
        PCONV_FAIL_INCONCLUSIVE: ${{ inputs.fail-inconclusive }}
        PCONV_FAIL_OVER: ${{ inputs.fail-over }}
        PCONV_FLAGS: ${{ inputs.flags }}
        PCONV_FOLDER: ${{ steps.profile.outputs.folder }}
      run: |
        read -ra flags <<< "${PCONV_FLAGS//$'\n'/ }"
        if [ "$PCONV_FAIL_INCONCLUSIVE" = true ]; then
          flags+=(--fail-inconclusive)
        fi
        cd "$PCONV_FOLDER"
        status=0
        pconv diff base new --fail-over "$PCONV_FAIL_OVER" "${flags[@]}" \
          -o - -o diff.md -o diff.json -o diff.svg -o diff.html || status=$?
        if [ -f diff.md ]; then
          cat diff.md >> "$GITHUB_STEP_SUMMARY"
          verdict=$(sed -n '1s/^## Gate \([a-z]*\).*/\1/p' diff.md)
          echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"

name: clang-repair
description: Finds fixes for failing C and C++ tests, and suggests them on the pull request.
branding: {icon: check-circle, color: green}

inputs:
  build-dir:
    description: The folder with compile_commands.json.
    default: build
  args:
    description: More arguments for the repair. With --exit-zero, failing tests do not fail the step.
    default: ''
  fixes:
    description: Reports, fixes YAML or diffs to suggest. If any are given, no repair runs.
    default: ''
  suggest:
    description: Whether to post suggestions.
    default: 'true'
  suggest-args:
    description: More arguments for `clang-repair suggest`.
    default: ''
  token:
    description: A token with write access to pull requests. The tests never see it.
    default: ${{ github.token }}
  artifact:
    description: The name under which to upload the report, the diff and the page; empty for none.
    default: clang-repair

outputs:
  status:
    description: The repair's exit status.
    value: ${{ steps.repair.outputs.status }}
  folder:
    description: Where report.json, fix.diff, report.sarif and report.html are.
    value: ${{ steps.repair.outputs.folder }}

runs:
  using: composite
  steps:
    - id: find
      name: Look for an installed clang-repair
      shell: bash
      run: |
        command -v clang-repair && exit
        cd "$GITHUB_ACTION_PATH"
        sum=$(find . -type f -not -path './.git/*' -print0 | sort -z | xargs -0 cat /etc/os-release | sha256sum)
        echo "key=clang-repair-$RUNNER_ARCH-${sum%% *}" >>"$GITHUB_OUTPUT"

    - id: cache
      if: steps.find.outputs.key
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/clang-repair-install
        key: ${{ steps.find.outputs.key }}

    - name: Install clang-repair
      if: steps.find.outputs.key
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/tools/ci-install.sh" "$RUNNER_TEMP/clang-repair-install"
        echo "$RUNNER_TEMP/clang-repair-install/bin" >>"$GITHUB_PATH"

    # Saved at once, because a job with failing tests saves no cache at its end.
    - if: steps.find.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/clang-repair-install
        key: ${{ steps.find.outputs.key }}

    - id: repair
      name: Repair
      if: inputs.fixes == ''
      shell: bash
      env:
        BUILD_DIR: ${{ inputs.build-dir }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        mapfile -d '' args < <(xargs -r printf '%s\0' <<<"$ARGS")
        if git cat-file -e "$BASE^{commit}" 2>/dev/null; then
          args=(--since="$BASE" "${args[@]}")
        fi
        folder=$RUNNER_TEMP/clang-repair
        status=0
        clang-repair -p "$BUILD_DIR" --report="$folder/report.json" --diff="$folder/fix.diff" \
          --sarif="$folder/report.sarif" --html="$folder/report.html" "${args[@]}" || status=$?
        printf 'status=%s\nfolder=%s\n' "$status" "$folder" >>"$GITHUB_OUTPUT"
        case $status in 0 | 1 | 3) ;; *) exit "$status" ;; esac

    - if: inputs.fixes == '' && inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.repair.outputs.folder }}
        overwrite: true

    - name: Suggest
      if: inputs.suggest == 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FIXES: ${{ inputs.fixes }}
        ARGS: ${{ inputs.suggest-args }}
      run: |
        mapfile -d '' args < <(xargs -r printf '%s\0' <<<"$ARGS $FIXES")
        [ -n "$FIXES" ] || args+=("$RUNNER_TEMP/clang-repair/report.json")
        clang-repair suggest --to=github "${args[@]}"

    - name: Fail if tests fail
      if: inputs.fixes == ''
      shell: bash
      env:
        STATUS: ${{ steps.repair.outputs.status }}
      run: exit "$STATUS"

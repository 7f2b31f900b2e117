name: benchrun gate
description: Fails the job if the change made the project's benchmarks slower, and writes the table to the job's summary.

inputs:
  arguments:
    description: More arguments for `benchrun gate`, one on each line. The project's benchrun.ini is read too.
    default: ""
  working-directory:
    description: The project's folder in the checkout.
    default: .

runs:
  using: composite
  steps:
    - name: Find or download benchrun
      id: find
      shell: bash
      env:
        RELEASE: ${{ github.action_ref }}
        REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/action-install" find'
    - if: steps.find.outputs.key != ''
      id: built
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/benchrun
        key: ${{ steps.find.outputs.key }}
    - name: Build benchrun
      if: steps.find.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action-install" build'
    - if: steps.find.outputs.key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/benchrun
        key: ${{ steps.find.outputs.key }}
    # Without these the builds take longer and an explanation says less. The verdicts are the same.
    - name: Install ccache, Valgrind and binutils
      shell: bash
      run: bash -c 'source "$0" && require_packages action' "$GITHUB_ACTION_PATH/scripts/common.sh" || true
    - id: objects
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/benchrun-cache/benchrun/shared
        key: benchrun-objects-${{ runner.arch }}-${{ github.job }}-${{ github.sha }}
        restore-keys: benchrun-objects-${{ runner.arch }}-${{ github.job }}-
    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        # In a container, the checkout may belong to another user.
        git rev-parse --git-dir > /dev/null 2>&1 || git config --global --add safe.directory '*'
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
          git fetch --quiet --no-recurse-submodules --unshallow origin '+refs/heads/*:refs/remotes/origin/*'
        fi
    - name: Compare with the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        XDG_CACHE_HOME: ${{ runner.temp }}/benchrun-cache
      run: |
        arguments=()
        while IFS= read -r line; do
          [[ -z $line ]] || arguments+=("$line")
        done <<< "$ARGUMENTS"
        benchrun gate "${arguments[@]}"
    # Also after a failed check, since the next push builds much the same.
    - if: ${{ !cancelled() && steps.objects.outputs.cache-primary-key != '' && steps.objects.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/benchrun-cache/benchrun/shared
        key: ${{ steps.objects.outputs.cache-primary-key }}

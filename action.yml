name: wiredrift
description: Fails if generated files are out of date, or if a change breaks old clients or servers.

inputs:
  working-directory:
    description: The folder to run in. The config is the nearest wiredrift.toml in or above it.
    default: .
  config:
    description: The config, if it is not the nearest wiredrift.toml.
    default: ""
  against:
    description: The baseline of `breaking`. By default it is the merge base, or the commit before a push to the default branch.
    default: ""
  breaking:
    description: Whether to run `breaking`, as `true` or `false`.
    default: "true"
  executable:
    description: The path of an installed wiredrift. By default the action builds its own version, and caches it.
    default: ""

runs:
  using: composite
  steps:
    - name: Identify this version of wiredrift
      id: source
      if: inputs.executable == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/cache-key"

    - uses: actions/cache/restore@v4
      id: cache
      if: inputs.executable == ''
      with:
        path: ${{ runner.temp }}/wiredrift/bin
        key: ${{ steps.source.outputs.key }}

    - name: Build wiredrift
      if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # In the action's own folder, the project's rust-toolchain.toml does not apply.
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path codegen --root "$RUNNER_TEMP/wiredrift"

    # Saved here and not at the end of the job, which would skip it after a failed check.
    - uses: actions/cache/save@v4
      if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/wiredrift/bin
        key: ${{ steps.source.outputs.key }}

    - name: Run check and breaking
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so the shell never parses them.
      env:
        INPUT_EXECUTABLE: ${{ inputs.executable }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_BREAKING: ${{ inputs.breaking }}
        BEFORE_PUSH: >-
          ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
          && !github.event.created && !github.event.forced && github.event.before || '' }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/run"

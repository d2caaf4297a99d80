name: asrs
description: Grades whether AI agents can buy from your sites, and keeps each run to compare the next with.
branding: {icon: shopping-cart, color: green}

inputs:
  sites:
    description: A site list or project file. If empty, asrs is only installed.
    default: asrs.yaml
  options:
    description: More options for `asrs run`, such as `--panel default --budget 40 --fail-on-regression`.
    default: ""
  keep:
    description: How long recordings stay in the cached store. Reports always stay.
    default: 14d
  cache-name:
    description: Names the cached store. Give each job that runs at the same time as another its own.
    default: asrs
  token:
    description: The token that downloads the release.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install asrs
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
      env:
        # A composite action can read this only through `env`.
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
        GH_TOKEN: ${{ inputs.token }}
    - name: Restore earlier runs
      if: inputs.sites != ''
      uses: actions/cache/restore@v5
      with:
        path: .asrs
        key: ${{ inputs.cache-name }}-store-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.cache-name }}-store-
    - name: Grade the sites
      if: inputs.sites != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" run'
      env:
        INPUT_SITES: ${{ inputs.sites }}
        INPUT_OPTIONS: ${{ inputs.options }}
    - name: Free old recordings
      if: always() && inputs.sites != '' && hashFiles('.asrs/asrs.sqlite') != ''
      shell: bash
      run: asrs prune --older-than "$KEEP"
      env:
        KEEP: ${{ inputs.keep }}
    - name: Keep this run
      if: always() && inputs.sites != '' && hashFiles('.asrs/asrs.sqlite') != ''
      uses: actions/cache/save@v5
      with:
        path: .asrs
        key: ${{ inputs.cache-name }}-store-${{ github.run_id }}-${{ github.run_attempt }}

# Scores the sites of asrs.yaml each night, and fails if one has become worse.
#
# Set the repository variable ASRS_REPOSITORY to the OWNER/NAME that publishes the releases of asrs.
name: asrs
on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
permissions:
  contents: read
# Each run is compared with the one before, so two must not overlap.
concurrency: asrs
jobs:
  score:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: Install asrs
        shell: bash
        run: |
          gh release download v0.0.0 --repo "${ASRS_REPOSITORY:?set this repository variable}" \
            --pattern asrs-linux-x86_64.tar.gz --output - | tar -C "$RUNNER_TEMP" -xzf -
          echo "$RUNNER_TEMP/asrs-linux-x86_64" >> "$GITHUB_PATH"
        env:
          ASRS_REPOSITORY: ${{ vars.ASRS_REPOSITORY }}
          GH_TOKEN: ${{ github.token }}
      - name: Restore earlier runs
        uses: actions/cache/restore@v5
        with:
          path: .asrs
          key: asrs-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: asrs-store-
      - name: Score the sites
        run: asrs run asrs.yaml --format markdown >> "$GITHUB_STEP_SUMMARY"
        # Add each variable that asrs.yaml names.
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - name: Free old recordings
        if: always() && hashFiles('.asrs/asrs.sqlite') != ''
        run: asrs prune --older-than 14d
      - name: Keep this run
        if: always() && hashFiles('.asrs/asrs.sqlite') != ''
        uses: actions/cache/save@v5
        with:
          path: .asrs
          key: asrs-store-${{ github.run_id }}-${{ github.run_attempt }}

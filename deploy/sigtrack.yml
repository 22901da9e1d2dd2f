# Publishes a SIG's dashboard to GitHub Pages every hour. See docs/publishing.md in sigtrack.
#
# 1. Fork sigtrack, publicly and under that name, into the same account or organisation.
# 2. Copy this file to .github/workflows/ in an empty public repository, and name your SIG below.
# 3. Under Settings > Pages, set the source to "GitHub Actions".
# 4. Under Actions, run it once by hand.
#
# Optional secrets: SLACK_WEBHOOK, and POLL_TOKEN for a token with more quota than the workflow's.
name: sigtrack

env:
  SIGTRACK_SIGS: node
  SIGTRACK_SUBPROJECTS: "false"

on:
  schedule:
    - cron: "23 * * * *" # GitHub is busiest, and latest, on the hour
  workflow_dispatch:

permissions: {}

# A second run waits, so that none is stopped between sending a message and recording that.
concurrency:
  group: sigtrack
  cancel-in-progress: false

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write # for the backup's branch
      pages: read
    outputs:
      site: ${{ steps.uploaded.outcome }}
    env:
      SIGTRACK_DATA_DIR: ${{ github.workspace }}/data
      BACKUP_REMOTE: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - name: Get sigtrack
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # A copy of sigtrack beside this repository, unless a variable names another.
          repository: ${{ vars.SIGTRACK_SOURCE || format('{0}/sigtrack', github.repository_owner) }}
          ref: ${{ vars.SIGTRACK_REF }}
          path: source
          persist-credentials: false

      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: source/requirements.txt

      - name: Install
        run: pip install --quiet --requirement source/requirements.txt ./source

      - id: pages
        uses: actions/configure-pages@983d7736d9b0ae728b81ab479565c72886d7745b # v5.0.0

      - name: Restore the data
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: data
          key: sigtrack-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sigtrack-

      # Every time, since the newest cache may be older than the backup.
      - name: Load the backup
        id: loaded
        env:
          TOKEN: ${{ github.token }}
        run: |
          git init --quiet backup
          git -C backup remote add origin "$BACKUP_REMOTE"
          # shellcheck disable=SC2016 # git expands it, so the token is never written down
          git -C backup config credential.helper '!f() { echo username=token; echo "password=$TOKEN"; }; f'
          branch=$(git -C backup ls-remote origin refs/heads/sigtrack-backup)
          if [ -n "$branch" ]; then
            git -C backup fetch --quiet --depth=1 origin sigtrack-backup
            git -C backup checkout FETCH_HEAD -- backup.jsonl.gz
            sigtrack load backup/backup.jsonl.gz
          fi

      - name: Sync
        id: synced
        env:
          GITHUB_TOKEN: ${{ secrets.POLL_TOKEN || github.token }}
        run: sigtrack sync --minutes 20

      # A digest is due even if a source fails. It then names the gaps.
      - name: Do what is due
        if: ${{ !cancelled() && steps.loaded.outcome == 'success' }}
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
          SIGTRACK_SLACK_WEBHOOK: ${{ secrets.SLACK_WEBHOOK }}
        run: sigtrack jobs --url "$SITE"

      # The branch has one commit. Pushing it is also the activity that keeps the schedule on.
      - name: Save the backup
        if: always() && steps.loaded.outcome == 'success'
        env:
          TOKEN: ${{ github.token }}
        run: |
          sigtrack dump --without-items backup/backup.jsonl.gz
          git -C backup add backup.jsonl.gz
          git -C backup -c user.name=sigtrack -c user.email=sigtrack@invalid commit --quiet --message Backup
          git -C backup push --quiet --force origin HEAD:refs/heads/sigtrack-backup

      - name: Save the data
        if: always() && steps.loaded.outcome == 'success'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: data
          key: sigtrack-${{ github.run_id }}-${{ github.run_attempt }}

      # Trouble with Slack fails the run, but does not hold the site back.
      - name: Write the site
        id: written
        if: ${{ !cancelled() && steps.synced.outcome == 'success' }}
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: sigtrack publish site --url "$SITE"

      - id: uploaded
        if: ${{ !cancelled() && steps.written.outcome == 'success' }}
        uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site

  # Without a whole new site, the last one stays up.
  deploy:
    needs: build
    if: ${{ !cancelled() && needs.build.outputs.site == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployed.outputs.page_url }}
    steps:
      - id: deployed
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0

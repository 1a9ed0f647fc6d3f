name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two runs at once would each add to the same history, and one would be lost.
concurrency: nightly

jobs:
  nightly:
    # Together they would pass the six hours that a job may take.
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: suites, steps: --without causes mutants }
          - { name: causes, steps: causes }
          - { name: mutants, steps: mutants }
    runs-on: ubuntu-latest
    # ci/install takes its packages, and the guests' kernel, from Debian.
    container:
      image: debian:12
      # The suites kill processes, and something has to reap their orphans. ci/archive and ci/slurm make namespaces.
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    timeout-minutes: 360
    env:
      DOCKER_HOST: unix:///var/run/docker.sock
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # ci/compatible builds the last release.
      - uses: actions/cache/restore@v4
        with:
          path: allure-history
          key: allure-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: allure-history-
      # For ci/old-glibc.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ci/nightly --require-containers ${{ matrix.steps }}
      # A red night belongs in the trend too.
      - if: ${{ !cancelled() && matrix.name == 'suites' }}
        uses: actions/cache/save@v4
        with:
          path: allure-history
          key: allure-history-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.name }}
          path: |
            target/nightly/*/report/index.html
            target/nightly/*/summary.json
            target/nightly/*/junit.xml
            target/mutants

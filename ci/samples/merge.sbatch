#!/usr/bin/env bash
# A sample Slurm job that merges the shards of nodes.sbatch into zhpe-results-JOB/merged, and exits with the run's status:
#   sbatch --wait --dependency afterany:JOB merge.sbatch JOB
# Not afterok, under which a red shard would leave the run without a report.
#SBATCH --job-name=zhpe-test-merge
#SBATCH --nodes=1
#SBATCH --time=00:30:00
set -euo pipefail

out=zhpe-results-${1:?usage: merge.sbatch JOB}
exec "${ZHPE_TEST:-/opt/zhpe-test/bin/zhpe-test}" merge "$out"/shard-* --out "$out/merged"

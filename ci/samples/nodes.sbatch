#!/usr/bin/env bash
# A sample Slurm job array that spreads one run over a lab's nodes, a shard for each task. merge.sbatch gives the verdict:
#   job=$(sbatch --parsable --array 1-8 nodes.sbatch [OPTION OF run]...)
#   sbatch --wait --dependency "afterany:$job" merge.sbatch "$job"
# The archive and the working folder must be on a file system that the nodes share, and all must have the same driver.
# ZHPE_TEST names the launcher, and ZHPE_TEST_TARGET another target than the device.
#SBATCH --job-name=zhpe-test
#SBATCH --array=1-4
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --time=02:00:00
#SBATCH --propagate=NONE
# A shard that has crashed its node must not get a second try, which might pass.
#SBATCH --no-requeue
set -euo pipefail

shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec "${ZHPE_TEST:-/opt/zhpe-test/bin/zhpe-test}" run --target "${ZHPE_TEST_TARGET:-device}" "$@" \
  --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --out "zhpe-results-$SLURM_ARRAY_JOB_ID/shard-$shard"

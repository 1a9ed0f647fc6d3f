#!/usr/bin/env bash
# A sample Slurm job for several nodes: the first runs the peer suite against all others.
#   sbatch --nodes 4 peers.sbatch [OPTION OF run]...
# The archive, the working folder and the home folder must be on file systems that the nodes share. The first peer
# makes a key in the home folder, and only its holder gets a process. ZHPE_TEST names the launcher.
#SBATCH --job-name=zhpe-test
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --time=02:00:00
#SBATCH --propagate=NONE
set -euo pipefail

zhpe_test=${ZHPE_TEST:-/opt/zhpe-test/bin/zhpe-test}
out=$PWD/zhpe-results-$SLURM_JOB_ID
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
((${#nodes[@]} > 1)) || { echo "peers.sbatch: needs at least two nodes" >&2; exit 2; }
mkdir -p "$out"
on=(srun --nodes=1 --ntasks=1 --nodelist)

peers=()
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; wait' EXIT
for node in "${nodes[@]:1}"; do
  log=$out/$node-peer.log
  : >"$log"
  # Not the node's name, which on the node itself may stand for a loopback address.
  host=$(scontrol show node "$node" | sed -n 's/.*NodeAddr=\([^ ]*\).*/\1/p')
  address=$(getent ahostsv4 "$host" | awk 'NR == 1 { print $1 }') || { echo "$node: $host has no IPv4 address" >&2; exit 125; }
  "${on[@]}" "$node" "$zhpe_test" peer --listen "$address" >>"$log" 2>&1 &
  servers+=($!)
  deadline=$((SECONDS + 120))
  until grep -q '^Listening at' "$log"; do
    if ! kill -0 $! 2>/dev/null || ((SECONDS > deadline)); then
      echo "$node: the peer did not start: $(cat "$log")" >&2
      exit 125
    fi
    sleep 1
  done
  peers+=(--peer "$address")
done
"${on[@]}" "${nodes[0]}" "$zhpe_test" run --target device --suite peer "${peers[@]}" "$@" --out "$out/between-nodes"

# Fictional. The implementation and workload digests name nothing.
run:
  apiVersion: kernelindex.dev/v1alpha1
  kind: BenchmarkRun
  metadata:
    name: fictional-sum
    title: A fictional vector sum
  spec:
    implementationDigest: sha256:1111111111111111111111111111111111111111111111111111111111111111
    workloadDigest: sha256:2222222222222222222222222222222222222222222222222222222222222222
    protocolDigest: sha256:b0c5261bbcefaef4c86bd403ed443996509b9dfada68c8223dbe800c55d4312e
    environmentDigest: sha256:172fdca8f90152d58b71ededba1b20f1bc653670392c2fd1f009bd14d805e51b
    status: passed
    timing:
      primaryStatistic: median
      latencyNs:
        median: 0.1 ms
    observedAt: 2026-08-01T12:00:00Z
protocol:
  apiVersion: kernelindex.dev/v1alpha1
  kind: BenchmarkProtocol
  metadata:
    name: fictional-protocol
  spec:
    harness: { name: Fictional harness }
    measurement: { timer: wall_clock, primaryStatistic: median }
environment:
  apiVersion: kernelindex.dev/v1alpha1
  kind: ExecutionEnvironment
  metadata:
    name: fictional-machine
  spec:
    hardware: { vendor: fictional, product: Fictional X1, architecture: x1 }
    software: {}

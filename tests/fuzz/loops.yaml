# A seed for the task-file fuzzer: loops, cores, an interrupt, a shared line and each comparison
cpu: 2
runtime: offline
tasks:
  a: &a {rate: 1kHz, hyplet: {file: mix, params: {a: c.out, b: a.out}}}
  b: {<<: *a, hyplet: {file: mix, params: {a: a.out, b: c.out, offset: -1.5}}}
  c: {period: 1ms, hyplet: {file: mix, params: {a: b.out, b: slow.out}}}
  slow: {rate: 10Hz, phase: 1ms, cpu: auto, hyplet: {file: mix, params: {a: c.out}}}
  edge: {interrupt: {irq: 3}, offlet: {type: poller, inputs: {signal: A}}, hyplet: pulse}
  out:
    rate: 1kHz
    offlet: {type: poller, inputs: {in: {line: A, bias: pull-up}}, outputs: {out: B}}
    safe_if: [out.in, a.out<1, b.out <= 2.5, c.out > -3e9, a.out >= 0x10, b.out == 0, c.out != 1]
record: {period: 10ms, values: [a.out, edge.count]}

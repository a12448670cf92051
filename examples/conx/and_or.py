"""AND and OR need no hidden layer: one straight line parts the patterns that give 1."""

from netling.conx import *

for name, outputs in [("AND", [[0], [0], [0], [1]]), ("OR", [[0], [1], [1], [1]])]:
    print(name)
    n = Network()
    n.addLayer("input", 2)
    n.addLayer("output", 1)
    n.connect("input", "output")

    n.setInputs([[0, 0], [0, 1], [1, 0], [1, 1]])
    n.setOutputs(outputs)
    n.setEpsilon(0.5)
    n.setTolerance(0.2)
    n.setReportRate(5)
    n.train()

    for pattern in n.inputs:
        print(pattern, f"gives {n.propagate(input=pattern)[0]:.2f}")
    first, second = n["input", "output"][0][0], n["input", "output"][1][0]
    print(f"The line: {first:.1f} a {second:+.1f} b {n['output'][0].weight:+.1f} = 0\n")

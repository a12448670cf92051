"""No straight line parts XOR's patterns, so it fails without a hidden layer and works with one."""

from netling.conx import *

for sizes in [(2, 1), (2, 3, 1)]:
    print("Layers of", sizes)
    n = Network()
    n.addLayers(*sizes)
    n.setInputs([[0, 0], [0, 1], [1, 0], [1, 1]])
    n.setOutputs([[0], [1], [1], [0]])
    n.setEpsilon(0.5)
    n.setTolerance(0.2)
    n.setReportRate(250)
    n.setResetEpoch(1000)
    n.setResetLimit(1 if len(sizes) == 2 else 10)  # now and then, a start gets stuck
    n.train()
    print("Learnt.\n" if n.complete else "Not learnt.\n")

print("Each hidden unit draws a line of its own, and the output combines them:")
for pattern in n.inputs:
    output = n.propagate(input=pattern)[0]
    print(
        pattern,
        "hidden",
        *(f"{unit.activation:.2f}" for unit in n["hidden"]),
        f"output {output:.2f}",
    )

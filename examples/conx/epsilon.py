"""How many epochs AND takes at each learning rate, over five trials from fresh weights."""

from netling.conx import *

n = Network(verbosity=-1)
n.addLayers(2, 1)
n.setInputs([[0, 0], [0, 1], [1, 0], [1, 1]])
n.setOutputs([[0], [0], [0], [1]])
n.setTolerance(0.2)

print("epsilon", *(f"trial {trial}" for trial in range(1, 6)), "   mean")
for epsilon in [0.05, 0.1, 0.25, 0.5, 1.0]:
    n.setEpsilon(epsilon)
    epochs = []
    for _ in range(5):
        n.initialize()
        n.train()
        epochs.append(n.epoch)
    print(f"{epsilon:7}", *(f"{count:7}" for count in epochs), f"{sum(epochs) / 5:7.1f}")

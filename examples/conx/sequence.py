"""In A B A C, what follows A depends on what came before it, which the context layer remembers."""

from netling.conx import *

letters = {"A": [1, 0, 0], "B": [0, 1, 0], "C": [0, 0, 1]}

n = SRN()
n.addSRNLayers(3, 8, 3)
n.predict("input", "output")
n.setSequenceType("ordered-segmented")
n.setInputs([[unit for letter in "ABAC" for unit in letters[letter]]])
n.setEpsilon(0.25)
n.setTolerance(0.2)
n.setReportRate(100)
n.setResetEpoch(2000)
n.setResetLimit(10)
n.train()

n.setLearning(0)
n.clearContext()
for letter in "ABAC":
    n.step(input=letters[letter])
    print(f"After {letter} it expects", "ABC"[n["output"].activation.argmax()])

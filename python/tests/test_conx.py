"""Conx scripts: the known answer, the rules worked in NumPy, and the files."""

import copy
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, python

from netling.conx import SRN, LayerError, Network, NetworkError

PAIRS = [[0, 0], [0, 1], [1, 0], [1, 1]]
KNOWN = [-4.9495515489301756, 3.4171966132860616, 3.3065517183219439]


def gate(*sizes, outputs=(0, 0, 0, 1)):
    n = Network()
    n.addLayers(*sizes)
    n.setInputs(PAIRS)
    n.setOutputs([[value] for value in outputs])
    return n


def classic():
    n = gate(2, 1)
    n.setEpsilon(0.5)
    n.setTolerance(0.2)
    return n


class Textbook:
    """One hidden layer by the rules of Conx, in doubles. Its weights are in a file's order."""

    def __init__(self, n, epsilon, momentum):
        links = n.connections
        self.weights = [np.array(x.weight, float) for x in (n["hidden"], n["output"], *links)]
        self.changes = [0 * part for part in self.weights]
        self.epsilon, self.momentum, self.has_context = epsilon, momentum, len(links) == 3
        self.context, self.errors = np.full(n["hidden"].size, 0.5), []

    def pulls(self, inputs, targets):
        hidden_bias, output_bias, *inward, outward = self.weights
        sources = [np.array(inputs), self.context][: 1 + self.has_context]
        sums = hidden_bias + sum(x @ w for x, w in zip(sources, inward, strict=True))
        hidden = self.context = 1 / (1 + np.exp(-sums))
        output = 1 / (1 + np.exp(-output_bias - hidden @ outward))
        self.errors.extend(targets - output)
        last = (targets - output) * (output * (1 - output) + 0.1)
        first = outward @ last * (hidden * (1 - hidden) + 0.1)
        return [first, last, *(np.outer(x, first) for x in sources), np.outer(hidden, last)]

    def change(self, *pulls):
        for index, parts in enumerate(zip(*pulls, strict=True)):
            self.changes[index] = self.epsilon * sum(parts) + self.momentum * self.changes[index]
            self.weights[index] += self.changes[index]

    def check(self, n, score):
        errors, self.errors = np.array(self.errors), []
        assert score == pytest.approx(
            (sum(errors**2), sum(abs(errors) < 0.4), len(errors)), rel=1e-5
        )
        assert n.arrayify() == pytest.approx(np.concatenate(self.weights, None), abs=1e-5)


def spread_weights(n):
    n.unArrayify(np.random.default_rng(0).uniform(-2, 2, len(n.arrayify())))


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{value}\n" for value in KNOWN).encode(),
        "# Biases\n# Layer: output\n{} \n# Weights\n# from input to output\n{}\n{}\n".format(
            *KNOWN
        ).encode(),
        "(lp0\nF{}\naF{}\naF{}\na.".format(*KNOWN).encode(),
        pickle.dumps(KNOWN, 1),
        pickle.dumps(KNOWN, 5),
    ],
)
def test_the_known_answer(content):
    Path("and.wts").write_bytes(content)
    n = classic()
    n.loadWeightsFromFile("and.wts")
    assert round(n.propagate(input=[1, 1])[0], 3) == 0.855
    assert [
        n.getLayer("output").weight[0],
        n["output"].weight[0],
        n["output"][0].weight,
    ] == pytest.approx([KNOWN[0]] * 3)
    assert [n.getWeights("input", "output")[0][0], n["input", "output"][1][0]] == pytest.approx(
        KNOWN[1:]
    )


@pytest.mark.parametrize("batch", [0, 1])
def test_epochs_follow_the_rules(batch):
    n = gate(2, 3, 2)
    targets = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])
    n.setTargets(targets.tolist())
    n.setOrderedInputs(1)
    n.setBatch(batch)
    spread_weights(n)
    book = Textbook(n, epsilon=0.1, momentum=0.9)
    for epsilon in (0.1, 0.1, 0.7):
        n.setEpsilon(epsilon)
        book.epsilon = epsilon
        if batch:
            book.change(*map(book.pulls, PAIRS, targets))
        else:
            for pattern in zip(PAIRS, targets, strict=True):
                book.change(book.pulls(*pattern))
        book.check(n, n.sweep())
    book.change(book.pulls([1, 0], targets[1]))
    book.check(n, n.step(input=[1, 0], output=[1, 1]))


@pytest.mark.parametrize("kind", ["continuous", "segmented"])
def test_an_srn_predicts_by_the_rules(kind):
    n = SRN()
    n.addSRNLayers(2, 3, 2)
    n.predict("input", "output")
    n.setSequenceType(f"ordered-{kind}")
    n.setInputs([[1, 0, 0, 1, 1, 1], [0, 0, 0, 1]])
    spread_weights(n)
    book = Textbook(n, epsilon=0.1, momentum=0.9)
    steps = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [0, 1], [1, 0]])
    for _ in range(2):
        for step in range(5):
            if kind == "segmented" and step in (0, 3):
                book.context = np.full(3, 0.5)
            book.change(book.pulls(steps[step], steps[step + 1]))
        book.check(n, n.sweep())


def test_an_srn_learns_targets_that_need_its_memory():
    n = SRN(verbosity=-1)
    n.setSeed(1)
    n.addSRNLayers(1, 4, 1)
    n.setSequenceType("random-segmented")
    n.setInputs(PAIRS)
    n.setOutputs([[0, first] for first, _ in PAIRS])
    n.train()
    assert n.complete


def test_the_classic_script_takes_about_18_epochs_and_reports_them(capsys):
    epochs = []
    for seed in range(20):
        n = classic()
        n.setSeed(seed)
        n.setReportRate(5)
        n.train()
        epochs.append(n.epoch)
    assert 14 <= np.mean(epochs) <= 22
    *_, last = lines = capsys.readouterr().out.splitlines()
    numbers = r" \| TSS Error: (\d\.\d{4}) \| Correct: (\d\.\d{4}) \| RMS Error: (\d\.\d{4})"
    assert re.fullmatch("Epoch #     5" + numbers, lines[0])
    tss, correct, rms = map(float, re.fullmatch(f"Final #{n.epoch:6}" + numbers, last).groups())
    assert (correct, rms) == (1, pytest.approx((tss / 4) ** 0.5, abs=2e-4))


def test_weights_are_fresh_unless_seeded():
    first, second = gate(2, 30, 30, 1), gate(2, 30, 30, 1)
    assert [layer.name for layer in first] == ["input", "hidden0", "hidden1", "output"]
    assert first.arrayify() != second.arrayify()
    assert 0.09 < max(map(abs, first.arrayify())) <= 0.1 + 1e-8
    for n in first, second:
        n.setSeed(3)
        n.sweep()
    assert first.arrayify() == second.arrayify()
    first.setSeed(4)
    assert first.arrayify() == second.arrayify()
    first.initialize()
    assert first.arrayify() != second.arrayify()


def test_attempts_start_over_until_the_limit(capsys):
    n = gate(2, 1, outputs=(0, 1, 1, 0))
    n.setResetEpoch(7)
    n.setResetLimit(3)
    n.train()
    assert (n.complete, n.epoch, capsys.readouterr().out.count("RESET!")) == (False, 7, 2)


def test_a_file_has_biases_and_then_connections_in_the_order_made():
    n = Network()
    for name, size in [("input", 2), ("hidden", 2), ("output", 1)]:
        n.addLayer(name, size)
    n.connect("hidden", "output")
    n.connect("input", "hidden")
    n["hidden"].weight = [1, 2]
    n["output"][0].weight = 3
    n.propagate(input=[0, 0])
    n["hidden", "output"].weight = [[4], [5]]
    for source, target in PAIRS:
        n["input", "hidden"][source][target] = 6 + 2 * source + target
    n.saveWeightsToFile("net.wts")
    assert Path("net.wts").read_text() == "".join(f"{value}.0\n" for value in range(1, 10))


def test_what_is_frozen_or_not_learning_stays_and_a_copy_goes_its_own_way():
    n = gate(2, 2, 1)
    n.sweep()
    twin, before = copy.deepcopy(n), n.arrayify()
    n.setLearning(0)
    n.sweep()
    twin["input", "hidden"].frozen = True
    twin.sweep()
    assert n.arrayify() == before
    assert np.equal(twin.arrayify(), before).tolist() == [False] * 3 + [True] * 4 + [False] * 2


@pytest.mark.parametrize(("keys", "shown", "count"), [(["", "q"], 2, 2), (["", "", "g"], 3, 4)])
def test_an_interactive_sweep_shows_each_pattern_and_waits(keys, shown, count, monkeypatch, capsys):
    n = classic()
    n.unArrayify(KNOWN)
    n.setLearning(0)
    n.setInteractive(1)
    n.setOrderedInputs(1)
    answers = iter(keys)
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    assert n.sweep()[1:] == (count, count)
    printed = capsys.readouterr().out
    assert printed.count("Pattern #") == shown
    assert "Target    : 0.00\n  Activation: 0.16" in printed
    assert "Activation: 0.00 1.00" in printed


def test_a_pickle_is_never_run():
    Path("bad.wts").write_bytes(b"(cos\nmkdir\n(S'ran'\ntRl.")
    with pytest.raises(NetworkError, match="more than a flat list"):
        classic().loadWeightsFromFile("bad.wts")
    assert not Path("ran").exists()


def test_mistakes_are_explained():
    n = classic()
    with pytest.raises(LayerError, match="no layer 'hiden'"):
        n.connect("input", "hiden")
    with pytest.raises(LayerError, match="3 values, but the network takes 2"):
        n.propagate(input=[1, 2, 3])
    with pytest.raises(NetworkError, match="has 3 weights, but 2"):
        n.unArrayify([1, 2])
    n.setOutputs([[0], [1]])
    with pytest.raises(NetworkError, match="4 input patterns, but 2"):
        n.train()


def lesson(name):
    return python(ROOT / "examples" / "conx" / f"{name}.py")


def test_the_lessons_show_what_they_say():
    outputs = re.findall(r"gives (.*)", lesson("and_or"))
    assert [round(float(value)) for value in outputs] == [0, 0, 0, 1, 0, 1, 1, 1]
    assert re.findall(r"(?i)(?:not )?learnt", lesson("xor")) == ["Not learnt", "Learnt"]
    table = np.loadtxt(lesson("epsilon").splitlines()[1:])
    assert table.shape == (5, 7)
    assert (np.diff(table[:, -1]) < 0).all()
    assert re.findall(r"expects (.)", lesson("sequence")) == list("BACA")

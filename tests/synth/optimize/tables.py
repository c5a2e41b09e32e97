"""KISS2 tables to optimise, and an exhaustive check of a network that shares no code with slrnn's own."""


def meets(network, machine):
    """Whether every specified output is right, on every word in every reachable state and latch content."""
    pairs = [(machine.start, network.start)]
    seen = set(pairs)
    for state, contents in pairs:
        for word in range(1 << machine.inputs.bits):
            move, step = machine.move(state, word), network.step(contents, word)
            if not machine.output(state, move).holds(step.output):
                return False
            if move.target is not None and (move.target, step.contents) not in seen:
                seen.add((move.target, step.contents))
                pairs.append((move.target, step.contents))
    return True


def shift_register(length):
    """Its states are named so that their order hints at nothing."""
    states = 1 << length
    return [
        (
            str(bit),
            f"q{state * 5 % states}",
            f"q{(2 * state + bit) % states * 5 % states}",
            str(state >> length - 1),
        )
        for state in range(states)
        for bit in (0, 1)
    ]


def with_reset_input(rows):
    """The same rows behind one more input, which sends every state to the start."""
    states = dict.fromkeys(state for _, state, _, _ in rows)
    resets = [("1" + "-" * len(rows[0][0]), state, rows[0][1], "-" * len(rows[0][3])) for state in states]
    return [("0" + cube, *rest) for cube, *rest in rows] + resets


def with_strobes(rows):
    """The same rows behind two more inputs; unless both are high, the state stays."""
    states = dict.fromkeys(state for _, state, _, _ in rows)
    rest, open_output = "-" * len(rows[0][0]), "-" * len(rows[0][3])
    holds = [(strobes + rest, state, state, open_output) for state in states for strobes in ("0-", "10")]
    return [("11" + cube, *others) for cube, *others in rows] + holds

from synth.readers.formats.dot.graphviz import parse as parse

from synth.readers.formats.regex import read as read

"""Works out how a folder of source files is built and run."""

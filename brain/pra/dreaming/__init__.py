"""PRA frames as the model that is dreamt in: one tick ahead, with the commands as an input."""

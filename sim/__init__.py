"""The Go2 in MuJoCo, and the Gymnasium environments."""

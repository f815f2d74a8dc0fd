"""Why a row got its answer, in sentences."""

"""Executors in processes of their own, which share nothing with the driver."""

from large_tables import assert_same, mixed, spark_frame

import gaintree


def test_learn_and_predict(cluster):
    table = mixed()
    frame = spark_frame(cluster, table).repartition(3)
    model = gaintree.learn(frame, max_depth=2)
    assert_same(model, gaintree.learn(table, max_depth=2))
    right = model.predict(frame).where("y = prediction").count()
    assert right == (model.predict(table) == table["y"].to_numpy()).sum()

"""From the dated baskets of customers to a sequence for each customer."""

from dataclasses import dataclass

import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets, Sequences


@dataclass(frozen=True, kw_only=True)
class CustomerSequences:
    """A customer's baskets in time order. Those with equal times are one event."""

    def run(self, context: Context, data: Baskets) -> Sequences:
        customer, time = pl.col("customer"), pl.col("time")
        baskets = data.about.select(customer, time).hstack(data.frame)
        context.dropped(baskets["customer"].null_count(), "baskets with no customer")
        baskets = baskets.drop_nulls("customer")
        context.dropped(baskets["time"].null_count(), "baskets with no time")
        baskets = baskets.drop_nulls("time")
        about = baskets.group_by(customer).agg(time.min()).sort(customer)
        lines = baskets.select(
            sequence=customer.rank("dense") - 1,
            time=time.to_physical(),
            code=pl.col("items").to_physical(),
        )
        return Sequences.of(
            data.items, lines.explode("code", empty_as_null=False), about.height, about
        )

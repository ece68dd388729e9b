"""For each item, the items that it is most often with. Ties go to the earlier item."""

from dataclasses import dataclass

import polars as pl
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class BestPartners:
    partners: int

    def run(self, context: Context, data: Baskets) -> Patterns:
        lines = data.frame.with_row_index("basket").explode("items").drop_nulls()
        lines = lines.with_columns(holders=pl.len().over("items"))
        left = lines.select("basket", antecedent="items", antecedent_count="holders")
        right = lines.select("basket", consequent="items", consequent_count="holders")
        shares = context.workers

        def best_of(share: int) -> pl.DataFrame:
            own = left.filter(pl.col("antecedent").to_physical().cast(int) % shares == share)
            pairs = own.join(right, "basket").filter(pl.col("antecedent") != pl.col("consequent"))
            counted = pairs.group_by(pl.exclude("basket")).len("count")
            ordered = counted.sort("count", "consequent", descending=[True, False])
            return ordered.group_by("antecedent").head(self.partners)

        rules = pl.concat(context.map(best_of, range(shares))).sort("antecedent", "consequent")
        context.check_budget(len(rules), "Lower partners.")
        if rules.is_empty():
            context.note("No basket holds two items.")
        sides = (pl.concat_list(side) for side in ("antecedent", "consequent"))
        counts = pl.col("count", "antecedent_count", "consequent_count").cast(pl.Int64)
        return Patterns(data.items, rules.select(*sides, counts), len(data))

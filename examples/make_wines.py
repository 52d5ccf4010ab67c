"""Write wines.csv: scikit-learn's wine data with all but five labels of each cultivar blanked."""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_wine

wine = load_wine()
names = [name.replace("od280/od315_of_diluted_wines", "od280_od315") for name in wine.feature_names]
wines = pl.DataFrame(wine.data, schema=names).with_columns(
    cultivar=np.array(["Barolo", "Grignolino", "Barbera"])[wine.target]
)
rng = np.random.default_rng(0)
is_kept = pl.int_range(pl.len()).over("cultivar") < 5
wines = wines[rng.permutation(len(wines))].with_columns(pl.when(is_kept).then("cultivar"))
wines = wines[rng.permutation(len(wines))].with_row_index("sample_id", offset=1)
wines.write_csv(Path(__file__).with_name("wines.csv"))

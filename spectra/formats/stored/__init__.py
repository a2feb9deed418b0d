"""Files that store named objects: R's, MATLAB's and Parquet. No code in them is run."""

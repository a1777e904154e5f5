CREATE TEMPORARY VIEW v AS SELECT transform(sequence(1, 19), n -> CAST(n / 7 AS FLOAT)) AS a, transform(sequence(1, 19), n -> CAST(3 / n - 1 AS FLOAT)) AS b;
SELECT vector_inner_product(a, b), vector_cosine_similarity(a, b), vector_l2_distance(a, b) FROM v;
SELECT vector_norm(b), vector_norm(b, 1F), vector_norm(b, float('inf')), vector_normalize(b) FROM v;
SELECT vector_cosine_similarity(array(0F), array(1F)), vector_normalize(array(0F)), vector_norm(array(1F, NULL));
SELECT vector_sum(x), vector_avg(x) FROM VALUES (array(1F, 2F)), (NULL), (array(NULL, 1F)), (array(4F, 8F)) AS t(x);
SELECT vector_l2_distance(array(1F), array(1F, 2F));
SELECT vector_norm(array(1F), 3F);
SELECT vector_norm(array(1D));

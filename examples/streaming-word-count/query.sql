-- Hadoop Streaming's word count, with its two scripts unchanged.
-- CLUSTER BY is the shuffle: the reducer sees each word's lines together.
SELECT TRANSFORM(word, n) USING 'python3 reducer.py' AS (word, total)
FROM (
    SELECT TRANSFORM(line) USING 'python3 mapper.py' AS (word, n)
    FROM lines('words.txt')
    CLUSTER BY word
);

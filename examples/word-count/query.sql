-- Word count, with a partitioner of its own: words that hold "luoliang" go to the first file.
SELECT word, count(*)
FROM lines('words.txt'), unnest(split(line, ' ')) AS w(word)
GROUP BY word
PARTITION BY CASE WHEN contains(word, 'luoliang') THEN 0 ELSE 1 END INTO 2;

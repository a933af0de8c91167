-- For each word, the files and lines that hold it. Every table of files has these two hidden columns.
SELECT word, string_agg(filename || ':' || line_number, ' ') AS places
FROM lines('docs'), unnest(regexp_extract_all(lower(line), '[a-z]+')) AS w(word)
GROUP BY word;

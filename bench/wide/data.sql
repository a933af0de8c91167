-- Files of many shapes, made by DuckDB in the current folder: about 1.6 GB at scale 1.

-- 200 columns of small integers.
COPY (SELECT line FROM (
          SELECT -1 AS i, array_to_string(list_transform(range(200), lambda j: 'm' || j), ',') AS line
          UNION ALL
          SELECT i, array_to_string(list_transform(range(200), lambda j: pick(i * 4 + j // 64, j % 64, 1000)), ',')
          FROM range(rows_(15e4)) t(i))
      ORDER BY i) TO 'wide.csv' (HEADER false, QUOTE '', DELIMITER '\t');

-- One table, as four programs save it.
CREATE VIEW people AS
SELECT i AS id, word(pick(i, 1, 300000)) || ' ' || word(pick(i, 2, 300000)) AS name, word(200 + zipf(i, 3, 800)) AS city,
       DATE '1950-01-01' + pick(i, 4, 20000)::INT AS born, pick(i, 5, 1000) AS score,
       (pick(i, 6, 10000000) / 100)::DECIMAL(9, 2) AS balance
FROM range(rows_(2e6)) t(i);
COPY people TO 'people.csv';
COPY people TO 'people.csv.zst';
COPY people TO 'quoted.csv' (FORCE_QUOTE *);
COPY people TO 'crlf.csv' (NEW_LINE '\r\n');

CREATE MACRO hanzi(k) AS chr((19968 + k % 2000)::INT);
CREATE MACRO hangul(k) AS chr((44032 + k * 28 % 11172)::INT);
COPY (SELECT hanzi(c * 7) || hanzi(c * 13) || '市' AS city,
             hangul(zipf(i, 2, 60)) || hangul(pick(i, 3, 399)) || hangul(pick(i, 4, 40)) AS name,
             array_to_string(list_transform(range(3 + pick(i, 5, 12)), lambda j: hanzi(zipf(i, 6 + j, 2000))), '') AS review,
             1 + pick(i, 30, 5) AS stars
      FROM (SELECT i, pick(i, 1, 300) AS c FROM range(rows_(2e6)) t(i))) TO 'reviews.csv';

-- Keys of about 80 bytes with a long common start.
COPY (SELECT printf('https://shop.example.com/catalogue/departments/%s/products/%s?ref=%d', word(u % 40), word(u), u % 7) AS url,
             pick(i, 2, 90000) AS bytes
      FROM (SELECT i, pick(i, 1, rows_(3e5)) AS u FROM range(rows_(15e5)) t(i))) TO 'visits.csv';

COPY (SELECT pick(i, 1, 100) AS sensor, sqrt(unit(i, 2)) * 360 - 180 AS x, ln(1 + unit(i, 3)) * 90 AS y
      FROM range(rows_(2e6)) t(i)) TO 'points.csv';

-- In time order. One account has half of the rows, and the last three columns are mostly NULL.
COPY (SELECT i AS seq, TIMESTAMP '2026-01-01' + to_seconds(i * 3 + pick(i, 1, 3)) AS stamp,
             CASE WHEN pick(i, 2, 2) = 0 THEN 1 ELSE zipf(i, 3, rows_(2e6)) END AS account, pick(i, 4, 5000) AS millis,
             CASE WHEN pick(i, 5, 10) = 0 THEN word(pick(i, 6, 50)) END AS coupon,
             CASE WHEN pick(i, 7, 10) = 0 THEN pick(i, 8, 1000) END AS refund,
             CASE WHEN pick(i, 9, 20) = 0 THEN pick(i, 10, 6) END AS rating
      FROM range(rows_(3e6)) t(i)) TO 'events.csv';

-- Two large tables that share a text key.
COPY (SELECT substr(md5(i::VARCHAR), 1, 14) || 'x' AS token, word(pick(i, 1, 200)) AS campaign FROM range(rows_(2e6)) t(i))
    TO 'impressions.csv';
COPY (SELECT substr(md5(pick(i, 1, rows_(25e5))::VARCHAR), 1, 14) || 'x' AS ticket, pick(i, 2, 500) AS cents
      FROM range(rows_(2e6)) t(i)) TO 'clicks.csv';

-- A shop's books, for decision-support queries.
COPY (SELECT i AS region_key, upper(word(5000 + i)) AS region FROM range(25) t(i)) TO 'regions.csv';
COPY (SELECT i AS buyer_key, word(i) AS buyer, pick(i, 1, 25) AS buyer_region,
             ['home', 'trade', 'school', 'public', 'export'][1 + pick(i, 2, 5)] AS segment
      FROM range(rows_(1e5)) t(i)) TO 'buyers.csv';
COPY (SELECT i AS product_key, word(pick(i, 1, 90)) || ' ' || word(pick(i, 2, 9000)) AS product,
             'brand' || pick(i, 3, 25) AS brand, pick(i, 4, 25) AS maker_region
      FROM range(rows_(1e5)) t(i)) TO 'products.csv';
COPY (SELECT i * 7 AS sale_key, pick(i, 1, rows_(7e4)) AS sale_buyer, DATE '2019-01-01' + pick(i, 2, 2400)::INT AS sold,
             1 + pick(i, 3, 5) AS urgency
      FROM range(rows_(75e4)) t(i)) TO 'sales.csv';
COPY (SELECT i // 4 * 7 AS item_sale, pick(i, 1, rows_(1e5)) AS item_product, 1 + pick(i, 2, 50) AS units,
             (pick(i, 3, 9000000) / 100)::DECIMAL(9, 2) AS amount, (pick(i, 4, 11) / 100)::DECIMAL(3, 2) AS discount,
             pick(i, 5, 30) AS delay
      FROM range(rows_(75e4) * 4) t(i)) TO 'items.csv';

-- What every data recipe uses. The caller defines seed() and scale(); the same pair gives the same bytes.
CREATE MACRO rows_(n) AS (n * scale())::BIGINT;
CREATE MACRO pick(i, salt, n) AS (hash(i * 64 + salt + seed() * 1000000000039) % n::UBIGINT)::BIGINT;
CREATE MACRO unit(i, salt) AS pick(i, salt, 1000000000) / 1e9;
CREATE MACRO zipf(i, salt, n) AS floor(pow(n, unit(i, salt)))::BIGINT;
CREATE MACRO word(k) AS
    translate(substr(md5(k::VARCHAR), 1, 2 + length(k::VARCHAR) + k % 5), '0123456789', 'iourstnlmh');

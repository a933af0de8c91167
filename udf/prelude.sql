-- Functions that every script has. A script's own definition takes the place of one of these.

-- The age band: '0-20', '21-30' or '31~'; NULL for NULL.
CREATE FUNCTION ageband(age) AS
    CASE WHEN age <= 20 THEN '0-20' WHEN age <= 30 THEN '21-30' WHEN age > 30 THEN '31~' END;

gpushare_program(gpushare-verdicts SOURCES verdicts.cpp LIBRARIES scheduler_core)

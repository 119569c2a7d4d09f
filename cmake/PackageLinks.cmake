# CPack runs this before it packs. The .deb puts the command on the PATH.
if(CPACK_GENERATOR STREQUAL DEB AND EXISTS "${CPACK_TEMPORARY_DIRECTORY}/opt/spinel/bin/spinel")
    file(MAKE_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}/usr/bin")
    file(CREATE_LINK ../../opt/spinel/bin/spinel "${CPACK_TEMPORARY_DIRECTORY}/usr/bin/spinel" SYMBOLIC)
endif()
